Rails.application.routes.draw { resources :notes }
